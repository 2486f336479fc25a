"""What pages, figures and files share: colours, markup, style sheets and table exports."""
